import json
import subprocess
import sys

import pytest

from khive_desktop.store import file, keychain


def test_a_script_changes_the_passphrase_with_the_key_from_the_keyring(khive, secret_service, store_path, store_key):
    keychain.remember(store_key)
    variables = secret_service.variables | {"KHIVE_PASSPHRASE": None}
    assert "set KHIVE_NEW_PASSPHRASE" in khive("passphrase", status=1, **variables).stderr
    answer = json.loads(khive("passphrase", "--json", KHIVE_NEW_PASSPHRASE="nëw", **variables).stdout)
    assert (answer["remembered"], answer["cautions"]) == (True, [])
    assert secret_service.secrets() == [answer["recovery_key"]] == [file.find_key(store_path, "nëw").recovery_key]
    assert f"Recovery key: {answer['recovery_key']}" in khive("passphrase", "--finish", **variables).stdout


@pytest.mark.unix
def test_a_daemon_that_holds_the_store_is_named(khive, environment, store_path, store_key):
    command = [sys.executable, "-m", "khive_desktop", "daemon"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as daemon:
        try:
            daemon.stdout.readline()
            refusal = khive("passphrase", status=1, KHIVE_NEW_PASSPHRASE="new").stderr
        finally:
            daemon.terminate()
    assert f"graph.khive is open in 'khive-desktop daemon' (process {daemon.pid})" in refusal
    assert file.fits(store_path, store_key)
