java_common = for_analysis("java_common")
