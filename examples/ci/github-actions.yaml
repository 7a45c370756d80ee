# Save as .github/workflows/clusters.yaml in the infrastructure repository.
name: clusters
on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 * * * *" # expiresAt needs a run to notice it

env:
  PLATFORM_ACCOUNT_ID: ${{ vars.PLATFORM_ACCOUNT_ID }}

jobs:
  plan:
    if: github.event_name == 'pull_request'
    runs-on: [self-hosted, argosy] # a runner with argosy and the hooks' tools
    permissions: {contents: read, id-token: write, pull-requests: write}
    steps:
      - uses: actions/checkout@v4
      - run: argosy validate
      # A plan runs the pull request's commands.exists, so give it a role that can only read.
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.PLAN_ROLE }}
          aws-region: eu-west-1
      - run: |
          argosy plan -o markdown > "$RUNNER_TEMP/plan.md"
          gh pr comment ${{ github.event.number }} --body-file "$RUNNER_TEMP/plan.md"
        env:
          GH_TOKEN: ${{ github.token }}

  reconcile:
    if: github.event_name != 'pull_request'
    runs-on: [self-hosted, argosy]
    permissions: {contents: write, id-token: write}
    concurrency: clusters
    steps:
      - uses: actions/checkout@v4
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.RECONCILE_ROLE }}
          aws-region: eu-west-1
      - run: argosy reconcile --path . --lock-wait 10m
        env:
          ARGOCD_AUTH_TOKEN: ${{ secrets.ARGOCD_AUTH_TOKEN }}
