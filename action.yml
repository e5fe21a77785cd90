name: snoopcollapse
description: Check a Julia package's pull request for new invalidations, and say whose change each one is.

inputs:
  test_script:
    description: The Julia code or .jl file to record. Defaults to `import Package`.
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
    description: The revision to compare with. Defaults to what the pull request was merged onto; empty means only report.
    default: ${{ github.event.pull_request.base.sha }}
  sarif:
    description: A file to write the findings to, as SARIF.
    default: ""
  fail_on:
    description: The kinds of change that fail, with commas between. Defaults to snoopcollapse.toml's, or `vulnerable, piracy`.
    default: ""
  max_growth:
    description: Fail if more than this many more method instances are invalidated, whatever the reason.
    default: ""
  require_base:
    description: Whether to fail if the base cannot be recorded, `true` or `false`.
    default: "false"
  audit:
    description: Whether to check what other packages would invalidate in this one, `true` or `false`.
    default: "false"

outputs:
  total:
    description: Method instances invalidated, padded with zeros to nine digits.
    value: ${{ steps.check.outputs.total }}
  deps:
    description: Those among them that no method of the package caused, padded likewise.
    value: ${{ steps.check.outputs.deps }}
  passed:
    description: Whether the check passed, `true` or `false`.
    value: ${{ steps.check.outputs.passed }}
  lost:
    description: Method instances invalidated, as a plain number.
    value: ${{ steps.check.outputs.lost }}
  deps_lost:
    description: Those among them that no method of the package caused, as a plain number.
    value: ${{ steps.check.outputs.deps_lost }}
  base_lost:
    description: Method instances invalidated at the base; empty if nothing was compared.
    value: ${{ steps.check.outputs.base_lost }}
  compared:
    description: Whether a base was recorded and compared, `true` or `false`.
    value: ${{ steps.check.outputs.compared }}
  trend:
    description: Whether the result is `better`, `worse` or the `same`; empty if nothing was compared.
    value: ${{ steps.check.outputs.trend }}
  reason:
    description: Why the base could not be recorded, if that is so.
    value: ${{ steps.check.outputs.reason }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install snoopcollapse
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # With update-environment off, setup-python does not say where Python's library is, and a container needs that.
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv "$RUNNER_TEMP/snoopcollapse"
        python="$RUNNER_TEMP/snoopcollapse/bin/python"
        [ -e "$python" ] || python="$RUNNER_TEMP/snoopcollapse/Scripts/python.exe"
        "$python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "SNOOPCOLLAPSE_PYTHON=$python" >> "$GITHUB_ENV"
    - name: Record and compare
      id: check
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        TEST_SCRIPT: ${{ inputs.test_script }}
        PACKAGE_NAME: ${{ inputs.package_name }}
        MAX_INVALIDATIONS: ${{ inputs.max_invalidations }}
        PACKAGE_PATH: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        SARIF: ${{ inputs.sarif }}
        FAIL_ON: ${{ inputs.fail_on }}
        MAX_GROWTH: ${{ inputs.max_growth }}
        REQUIRE_BASE: ${{ inputs.require_base }}
        AUDIT: ${{ inputs.audit }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        more=()
        # The event's base can lag the commit onto which GitHub merged the pull request.
        if [ -n "$BASE" ] && [ "$BASE" = "$EVENT_BASE" ]; then more+=(--merge-of="$EVENT_HEAD"); fi
        if [ -n "$MAX_GROWTH" ]; then more+=(--max-growth="$MAX_GROWTH"); fi
        case "$REQUIRE_BASE" in
          true) more+=(--require-base) ;;
          false | "") ;;
          *) echo "error: require_base must be true or false." >&2; exit 2 ;;
        esac
        case "$AUDIT" in
          true) more+=(--audit) ;;
          false | "") ;;
          *) echo "error: audit must be true or false." >&2; exit 2 ;;
        esac
        set -f
        for kind in ${FAIL_ON//,/ }; do more+=(--fail-on="$kind"); done
        "$SNOOPCOLLAPSE_PYTHON" -P -m snoopcollapse ci "${more[@]}" \
          --base="$BASE" --path="$PACKAGE_PATH" --package="$PACKAGE_NAME" --script="$TEST_SCRIPT" \
          --max-groups="$MAX_INVALIDATIONS" --sarif="$SARIF" \
          --markdown="$GITHUB_STEP_SUMMARY" --outputs="$GITHUB_OUTPUT"
