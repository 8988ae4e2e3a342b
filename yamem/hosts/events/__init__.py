"""What each hook does, one module for each `HookEvent`. A hook imports only its own."""
