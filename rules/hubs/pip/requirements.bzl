_HUB = this_hub()

def _folder(name):
    words = name.lower().replace("-", "_").replace(".", "_").split("_")
    return _HUB.repository + "//" + "_".join([word for word in words if word])

def requirement(name):
    return _folder(name)

def whl_requirement(name):
    return _folder(name) + ":whl"

def data_requirement(name):
    return _folder(name) + ":data"

def dist_info_requirement(name):
    return _folder(name) + ":dist_info"

def _all(function):
    return UNKNOWN if _HUB.packages == None else [function(name) for name in sorted(_HUB.packages)]

all_requirements = _all(requirement)
all_whl_requirements = _all(whl_requirement)
all_data_requirements = _all(data_requirement)
all_whl_requirements_by_package = UNKNOWN if _HUB.packages == None else {
    name: whl_requirement(name)
    for name in sorted(_HUB.packages)
}
