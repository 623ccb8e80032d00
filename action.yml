name: Goalward verify
description: Run the project's checks, find weakened tests, and show that the change turns a test from red to green.
branding: {icon: check-circle, color: green}

inputs:
  check:
    description: Commands that must pass, one on each line. They are added to those in .goalward.yaml at the base.
  accept:
    description: Findings that a reviewer has accepted. Ids, paths or `all`, with spaces, commas or line breaks between them.
  prove:
    description: With `true`, a test that failed before the change must pass after it.
    default: "false"
  base:
    description: The branch or commit that the work began from. By default it is taken from the event.
  working-directory:
    description: The folder to verify, if it is not the repository's top.
    default: .
  python:
    description: The Python that runs Goalward, 3.11 or newer. Your checks do not use it.
    default: python3

runs:
  using: composite
  steps:
    # -I and the folder keep the change's own files from posing as modules.
    - name: Install Goalward
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        GOALWARD_PYTHON: ${{ inputs.python }}
      run: |
        "$GOALWARD_PYTHON" -I -m venv goalward-venv
        goalward-venv/bin/python -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/requirements.txt" "$GITHUB_ACTION_PATH"

    # The inputs come as variables, so that no shell reads them.
    - name: Verify
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GOALWARD_CHECK: ${{ inputs.check }}
        GOALWARD_ACCEPT: ${{ inputs.accept }}
        GOALWARD_PROVE: ${{ inputs.prove }}
        GOALWARD_BASE: ${{ inputs.base }}
      run: |
        words=(verify --format github --trust)
        while read -r line; do
          if [[ -n $line ]]; then words+=("--check=$line"); fi
        done <<< "$GOALWARD_CHECK"
        while read -r word; do
          if [[ -n $word ]]; then words+=("--accept=$word"); fi
        done < <(tr -s ',[:space:]' '\n' <<< "$GOALWARD_ACCEPT")
        if [[ -n $GOALWARD_BASE ]]; then words+=("--base=$GOALWARD_BASE"); fi
        case $GOALWARD_PROVE in
          true) words+=(--prove) ;;
          false | "") ;;
          *) echo "::error title=Goalward::The input prove takes true or false."; exit 2 ;;
        esac
        "$RUNNER_TEMP/goalward-venv/bin/goalward" "${words[@]}"
