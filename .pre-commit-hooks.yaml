- id: zeref-check
  name: zeref check
  description: Verify the project's memory.
  entry: zeref check
  language: python
  pass_filenames: false
  always_run: true
