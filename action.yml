name: Scree check
description: Installs Scree and lavapipe, and checks scenes against their baselines and expectations.

inputs:
  scenes:
    description: The scenes to check, or folders to search for them, one on each line.
    required: true
  args:
    description: Further arguments for `scree check`, such as `--jobs 2`.
    default: ""
  install:
    description: >-
      What pip installs: the path or URL of a wheel, or any other requirement. The default is the wheel of the release
      that `uses` names. If that release has no wheel for the runner, the action builds its own copy of the source.
    default: ""
  artifact:
    description: The name of the artifact that holds the reports, frames and pages of a failed check.
    default: scree-check

# Inputs reach the script through `env`, so that the shell never takes them for code.
runs:
  using: composite
  steps:
    - name: Install Scree
      id: install
      shell: bash
      env:
        SCREE_INSTALL: ${{ inputs.install }}
        SCREE_REPOSITORY: ${{ github.action_repository }}
        SCREE_REF: ${{ github.action_ref }}
        SCREE_TOKEN: ${{ github.token }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action" install

    - name: Look for an earlier build
      id: cache
      if: steps.install.outputs.build-key
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.install.outputs.build-key }}
        path: ${{ steps.install.outputs.build-path }}

    - name: Build Scree
      if: steps.install.outputs.build-key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/action" build

    # The build is saved before the check, so that a failed check does not lose it.
    - name: Keep the build
      if: steps.install.outputs.build-key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.install.outputs.build-key }}
        path: ${{ steps.install.outputs.build-path }}

    - name: Check the scenes
      id: check
      shell: bash
      env:
        SCREE_SCENES: ${{ inputs.scenes }}
        SCREE_ARGS: ${{ inputs.args }}
        SCREE_ARTIFACT: ${{ inputs.artifact }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/action" check

    - name: Upload the evidence
      if: failure() && steps.check.outcome == 'failure'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: out/check
        if-no-files-found: ignore
