CcToolchainConfigInfo = provider()
