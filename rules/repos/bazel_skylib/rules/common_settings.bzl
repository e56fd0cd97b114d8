BuildSettingInfo = provider(fields = ["value"])

_SCOPE = {"scope": attr.string(default = "target")}
_INT = _SCOPE | {"make_variable": attr.string()}
_STRING = _INT | {"values": attr.string_list()}

bool_flag = rule(attrs = _SCOPE, build_setting = config.bool(flag = True))
bool_setting = rule(attrs = _SCOPE, build_setting = config.bool())
int_flag = rule(attrs = _INT, build_setting = config.int(flag = True))
int_setting = rule(attrs = _INT, build_setting = config.int())
string_flag = rule(attrs = _STRING, build_setting = config.string(flag = True))
string_setting = rule(attrs = _STRING, build_setting = config.string())
string_list_flag = rule(attrs = _SCOPE, build_setting = config.string_list(flag = True))
string_list_setting = rule(attrs = _SCOPE, build_setting = config.string_list())
repeatable_string_flag = rule(attrs = _SCOPE, build_setting = config.string_list(flag = True, repeatable = True))
