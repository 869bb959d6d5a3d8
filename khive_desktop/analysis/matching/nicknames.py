"""Common English short forms of given names that are not simply their beginnings."""

_FORMS = """
    andrew andy drew, anthony tony, catherine cathy kate katie, charles charlie chuck, david dave, deborah debbie,
    edward ted eddie, elizabeth liz beth betty, frederick freddie, henry harry hank, james jim jimmy, jennifer jenny,
    john jack johnny, joseph joe, katherine kathy kate katie, lawrence larry, margaret maggie meg peggy, michael mike,
    nicholas nick, patricia patty, peter pete, rebecca becky, richard dick rick, robert bob bobby, stephen steve,
    steven steve, susan sue, theodore ted, thomas tom tommy, victoria vicky, william bill billy
"""

#: Pairs of a short form and its full name.
NICKNAMES = frozenset((short, full) for full, *shorts in map(str.split, _FORMS.split(",")) for short in shorts)
