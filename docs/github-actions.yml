# Copy to .github/workflows/parity.yml. It compares development results and verifies committed
# receipts. It never runs `parity gate`: this checkout is thrown away, and the ledger's record of
# the opening would go with it.
name: parity
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  parity:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6

      - name: Install Parity Kit
        env:
          KIT_URL: ${{ vars.PARITY_KIT_URL }} # the git URL of the kit
        run: |
          git clone --depth 1 "$KIT_URL" "$RUNNER_TEMP/parity-kit"
          cd "$RUNNER_TEMP/parity-kit"
          deno install -g --config deno.json --name parity --allow-read --allow-write --allow-env=PARITY_DEBUG,LOG_TOKENS,LOG_STREAM scripts/parity.ts

      - name: Compare
        run: parity compare results/incumbent.csv results/candidate.csv --margin 0.05 --markdown > "$RUNNER_TEMP/compare.md"

      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository # a fork's token cannot
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/compare.md" --edit-last --create-if-none

      - name: Verify the receipt
        run: parity verify study/receipts/RECEIPT.json --require promote
