JsInfo = provider()
js_info = for_analysis("js_info")
