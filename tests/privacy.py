import stat
import sys


def is_private(path):
    """Whether only its owner, and on Windows the system, may open it."""
    if sys.platform != "win32":
        return not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    import win32security

    from khive_desktop.system.windows_user import user_id

    about = win32security.GetFileSecurity(str(path), win32security.DACL_SECURITY_INFORMATION)
    allowed = about.GetSecurityDescriptorDacl()
    users = {win32security.ConvertSidToStringSid(allowed.GetAce(at)[2]) for at in range(allowed.GetAceCount())}
    return users == {user_id(), "S-1-5-18"}
