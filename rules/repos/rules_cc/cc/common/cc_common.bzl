cc_common = for_analysis("cc_common")
