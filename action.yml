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
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" fingerprint >>"$GITHUB_OUTPUT"'
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/sinew
        key: sinew-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.fingerprint }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" install'
    # Saved before the check, since a job that fails would save nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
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
