# Copy to .github/workflows/, and put the name of Zeref's repository in place of OWNER/zeref.
name: Memory
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
  pull-requests: write
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/zeref@main
