ProtoInfo = provider()
