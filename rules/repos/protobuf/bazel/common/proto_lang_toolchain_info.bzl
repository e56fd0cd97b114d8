ProtoLangToolchainInfo = provider()
