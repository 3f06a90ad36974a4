# Copy to .github/workflows/parity.yml, and set RUN_FILE, SYSTEM and the keys. It runs one system as
# the base branch has it and as the pull request has it, comments with the difference, and fails on
# a regression. The run file must already be on the base branch. A pull request from a fork gets no
# secrets, so its run fails.
#
# It never runs `parity gate`: this checkout is thrown away, and the ledger's record of the opening
# would go with it.
name: parity
on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency: # an older run must not write its comment last
  group: parity-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  RUN_FILE: eval/run.yaml
  SYSTEM: production # one of the run file's systems
  BUDGET: 10 # dollars, for both runs together

defaults:
  run:
    shell: bash

jobs:
  parity:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          path: head
          persist-credentials: false

      - name: Install Parity Kit
        env:
          KIT_URL: ${{ vars.PARITY_KIT_URL }} # the kit's https:// or ssh:// git URL, with any #TAG
        run: npm install -g "git+$KIT_URL"

      # The two runs share a journal, so a call that the pull request leaves unchanged is paid once.
      - name: Run the evaluation
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          for side in base head; do
            parity run "$side/$RUN_FILE" --systems "$SYSTEM" --budget "$BUDGET" --out "$RUNNER_TEMP/run"
            cp "$RUNNER_TEMP/run/trials.csv" "$RUNNER_TEMP/$side.csv"
          done

      # A regression fails this step, and so the job. The steps below still run.
      - name: Check for a regression
        run: |
          parity compare "$RUNNER_TEMP/base.csv" "$RUNNER_TEMP/head.csv" --require not_worse --markdown |
            tee "$RUNNER_TEMP/check.md" "$GITHUB_STEP_SUMMARY"

      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          MARKER: <!-- parity-kit -->
          AUTHOR: github-actions[bot] # whom GH_TOKEN comments as
        run: |
          cd "$RUNNER_TEMP"
          [ -s check.md ] || echo "The regression check could not be run. See the job's log." > check.md
          { echo "$MARKER"; head -c 60000 check.md; } > comment.md # GitHub takes 65,536 characters
          issues="repos/$GITHUB_REPOSITORY/issues"
          own='.[] | select(.user.login == env.AUTHOR and (.body | startswith(env.MARKER))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$own" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@comment.md
          fi

      - name: Verify the receipt
        if: ${{ !cancelled() }}
        run: parity verify head/study/receipts/RECEIPT.json --require promote
