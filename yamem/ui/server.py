"""The web application, and who may talk to it."""

import contextlib
import secrets
from collections.abc import Callable

import flask
from waitress.server import create_server
from werkzeug.exceptions import Forbidden, HTTPException, NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from yamem.errors import YamemError
from yamem.memory import PAGE_SESSION, Memory
from yamem.ui import actions, learning, needs_you, notes, rendering, sessions, share, tasks, topics
from yamem.ui.current import translate_error

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    # The address holds the token, so a link in a note must not pass it on.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def listen(memory: Memory, port: int) -> tuple[str, Callable[[], None]]:
    """The page's address, and the function that serves it until it is interrupted."""
    app, token = application(memory), secrets.token_urlsafe(24)
    # The token is in the path and not in a cookie, which browsers would send to every port of this host.
    refusal = Forbidden("Open the address that `yamem ui` printed.")
    try:
        server = create_server(
            DispatcherMiddleware(refusal, {f"/{token}": app}), host=LOOPBACK, port=port, threads=8
        )
    except OSError as error:
        raise YamemError(f"Cannot listen on port {port}: {error.strerror}. Try another `--port`.") from None
    return f"http://{LOOPBACK}:{server.effective_port}/{token}/", server.run  # type: ignore[union-attr]


def application(memory: Memory) -> flask.Flask:
    app = flask.Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = 10_000_000
    app.extensions["undo"] = []

    @app.before_request
    def admit() -> None:
        request = flask.request
        if request.host not in [
            f"{name}:{request.environ['SERVER_PORT']}" for name in (LOOPBACK, "localhost")
        ]:
            raise Forbidden("This page answers only at its own address.")
        is_read = request.method in ("GET", "HEAD") and not request.origin
        if not is_read and request.origin != f"http://{request.host}":
            raise Forbidden("Only the page itself may ask for this.")
        # With a session of its own, Undo cannot take back what an agent has saved meanwhile.
        flask.g.memory = Memory(memory.root, memory.project, PAGE_SESSION, "yamem ui", memory.clock)
        if request.method == "GET":
            flask.g.reading = contextlib.ExitStack()
            flask.g.reading.enter_context(flask.g.memory.one_look())

    @app.teardown_request
    def stop_reading(error: BaseException | None) -> None:
        if reading := flask.g.pop("reading", None):
            reading.close()

    @app.after_request
    def protect(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(YamemError)
    @app.errorhandler(OSError)
    @app.errorhandler(HTTPException)
    def explain(error: Exception) -> flask.typing.ResponseReturnValue:
        message, code = (
            (error.description, error.code or 400) if isinstance(error, HTTPException) else (str(error), 400)
        )
        if "memory" not in flask.g:  # a stranger is not even told the memory's language
            return {"message": message}, code
        if isinstance(error, NotFound) and message == NotFound.description:
            message = "There is no such page."
        message = translate_error(message or "")
        if flask.request.method == "POST":
            return {"message": message, "undo": actions.undo_key()}, code
        return flask.render_template("refused.html", message=message), code

    rendering.set_up(app)
    for part in (topics, needs_you, notes, tasks, sessions, learning, share, actions):
        app.register_blueprint(part.routes)
    return app
