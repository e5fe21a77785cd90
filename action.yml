name: snoopcollapse
description: Check a Julia package's pull request for new invalidations, and say whose change each one is.

inputs:
  test_script:
    description: The Julia code to record. Defaults to `import Package`.
    default: ""
  package_name:
    description: Whose change to judge. Defaults to the package in `path`.
    default: ""
  max_invalidations:
    description: How many groups the summary lists; 0 for as many as fit. Budgets go in snoopcollapse.toml.
    default: "0"
  path:
    description: The package's folder in the repository.
    default: .
  base:
    description: The revision to compare with. Defaults to the pull request's base; empty means only report.
    default: ${{ github.event.pull_request.base.sha }}
  sarif:
    description: A file to write the findings to, as SARIF.
    default: ""

outputs:
  total:
    description: Method instances lost, padded with zeros to nine digits.
    value: ${{ steps.check.outputs.total }}
  deps:
    description: Those among them that no method of the package caused, padded likewise.
    value: ${{ steps.check.outputs.deps }}
  passed:
    description: Whether the check passed, `true` or `false`.
    value: ${{ steps.check.outputs.passed }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install snoopcollapse
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/snoopcollapse"
        python="$RUNNER_TEMP/snoopcollapse/bin/python"
        [ -e "$python" ] || python="$RUNNER_TEMP/snoopcollapse/Scripts/python.exe"
        "$python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "SNOOPCOLLAPSE_PYTHON=$python" >> "$GITHUB_ENV"
    - name: Record and compare
      id: check
      shell: bash
      env:
        TEST_SCRIPT: ${{ inputs.test_script }}
        PACKAGE_NAME: ${{ inputs.package_name }}
        MAX_INVALIDATIONS: ${{ inputs.max_invalidations }}
        PACKAGE_PATH: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        SARIF: ${{ inputs.sarif }}
      run: |
        "$SNOOPCOLLAPSE_PYTHON" -P -m snoopcollapse ci \
          --base="$BASE" --path="$PACKAGE_PATH" --package="$PACKAGE_NAME" --script="$TEST_SCRIPT" \
          --max-groups="$MAX_INVALIDATIONS" --sarif="$SARIF" \
          --markdown="$GITHUB_STEP_SUMMARY" --outputs="$GITHUB_OUTPUT"
