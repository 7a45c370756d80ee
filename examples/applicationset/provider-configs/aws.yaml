accounts:
  # With no keys here, the AWS default chain is used, and it must lead to this account.
  - name: platform
    account_id: ${PLATFORM_ACCOUNT_ID}
    regions: [eu-west-1]
