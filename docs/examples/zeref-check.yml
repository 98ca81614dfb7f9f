# Copy to .github/workflows/, and set the repository variable ZEREF_URL to the address of Zeref's repository.
name: Memory
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Evidence may name commits, and renames are followed through the history.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "git+$ZEREF_URL"
        env:
          ZEREF_URL: ${{ vars.ZEREF_URL }}
      - run: zeref check
