- id: yamem-check
  name: yamem check
  description: Finds secrets, conflict markers, dead links and bad fields in the project's memory.
  entry: yamem check
  language: python
  files: (^|/)\.agents/memory/
  pass_filenames: false
