name: Zeref
description: Verify the project's memory, review a pull request against it, and find instructions that are no longer true.
branding:
  icon: check-circle
  color: purple

inputs:
  working-directory:
    description: The project's root, where it is not the repository's.
    default: .
  comment:
    description: "Keep one comment on the pull request up to date. Needs `pull-requests: write`."
    default: "true"
  fail-on-drift:
    description: Fail if an instruction file or a claim is no longer true. Otherwise that is only reported.
    default: "false"
  refresh-views:
    description: "After a push to the default branch, commit and push the refreshed views. Needs `contents: write`."
    default: "false"
  token:
    description: The token for the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install Zeref
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/zeref"
        "$RUNNER_TEMP/zeref/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check, review and drift
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        COMMENT: ${{ inputs.comment }}
        FAIL_ON_DRIFT: ${{ inputs.fail-on-drift }}
        REFRESH_VIEWS: ${{ inputs.refresh-views == 'true' && github.event_name == 'push' && github.ref_name == github.event.repository.default_branch }}
        GH_TOKEN: ${{ inputs.token }}
      run: PATH="$RUNNER_TEMP/zeref/bin:$PATH" bash "$GITHUB_ACTION_PATH/scripts/github-action"
