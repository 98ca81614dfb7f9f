- id: zeref-check
  name: zeref check
  description: Verify the project's memory.
  entry: zeref check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: zeref-drift
  name: zeref drift
  description: Find the lines of AGENTS.md and the like that the code has made false.
  entry: zeref drift
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: zeref-review
  name: zeref review
  description: Hold what is staged against the rules of the project's memory.
  entry: zeref review --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
