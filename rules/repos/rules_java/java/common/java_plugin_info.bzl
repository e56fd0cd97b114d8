JavaPluginInfo = provider()
