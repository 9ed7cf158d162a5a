"""`nagori job`, as real processes."""

import pytest


@pytest.mark.slow
def test_jobs_are_added_listed_cancelled_and_run_by_serve(shell):
    assert "could not be read as a time" in shell.run("job", "add", "some day", "x", code=1)
    daily = shell.run("job", "add", "30 8 * * 1-5", "Pills").strip()
    assert "On weekdays at 08:30" in shell.run("job", "list")
    shell.run("job", "cancel", daily[:6])
    shell.env["OWN_TOKEN"] = "mine"
    shell.start("serve", "--port", 0, "--token-env", "OWN_TOKEN").stdout.readline()
    shell.run("job", "add", "in 2 seconds", "Tea")
    shell.wait_for(lambda: shell.json("job", "list")[0][0]["last"])
    [[job]] = shell.json("job", "list")
    assert shell.said(job["last"]["chat"])[-1] == "I see.\n\nReminder: Tea"
