PyRuntimeInfo = provider()
