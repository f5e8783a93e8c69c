name: sinew check
description: Rehearse Bicep, ARM and Terraform deployments twice, and annotate what would fail
branding:
  icon: repeat
  color: blue

inputs:
  paths:
    description: Files or folders, one to a line. By default, every deployment in the repository
    default: ""
  arguments:
    description: Further arguments of `sinew check`, one to a line, such as `--deny=warnings`
    default: ""
  base:
    description: >-
      A commit, branch or tag to compare with, such as the base of a pull request. Only what is new
      since then is reported
    default: ""
  working-directory:
    description: Where to run it
    default: .

runs:
  using: composite
  steps:
    - id: release
      shell: bash
      # In a composite action these two are empty inside `run`, and are right only in `env`.
      env:
        SINEW_REPOSITORY: ${{ github.action_repository }}
        SINEW_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/.ci/action" download >>"$GITHUB_OUTPUT"'
    - id: source
      if: steps.release.outputs.downloaded != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" fingerprint >>"$GITHUB_OUTPUT"'
    - id: cache
      if: steps.release.outputs.downloaded != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/sinew
        key: sinew-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.fingerprint }}
    - if: steps.release.outputs.downloaded != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" build'
    # Saved before the check, since a job that fails would save nothing at its end.
    - if: steps.release.outputs.downloaded != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/sinew
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINEW_PATHS: ${{ inputs.paths }}
        SINEW_ARGUMENTS: ${{ inputs.arguments }}
        SINEW_BASE: ${{ inputs.base }}
      run: '"$GITHUB_ACTION_PATH/.ci/action" check'
