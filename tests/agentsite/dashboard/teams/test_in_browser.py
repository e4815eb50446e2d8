from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, inputs, send, session_id
from tests.support.probes import unique
from tests.support.scripts import script


def test_a_team_switches_shares_takes_over_and_loses_a_role(page, open_page, site, api):
    name, member, guest = unique("team"), site.user(), site.user()
    project = api.post("projects/", name=name)
    page.goto("/settings/projects/")
    page.get_by_role("link", name=project["name"]).click()
    page.get_by_label("Username").fill(member.username)
    page.get_by_label("Role", exact=True).select_option("operator")
    button(page, "Add member").click()
    expect(page.get_by_label(f"Role of {member.username}")).to_have_value("operator")

    own = open_page(site, member.username)
    own.goto("/")
    button(own, "Project: All projects").click()
    button(own, name).click()
    expect(own.get_by_role("heading", level=1)).to_have_text(f"Sessions in {name}")
    listing = own.context.new_page()
    listing.goto("/")
    button(listing, f"Project: {name}").click()
    button(listing, "All projects").click()  # The first tab still shows the project, and so starts its session there.
    expect(button(listing, "Project: All projects")).to_be_visible()
    listing.goto(f"/?project={name}")
    own.get_by_label("Agent").select_option("tester")
    send(own, script("The first answer."))
    session = session_id(own)
    expect(own.locator("#project")).to_have_text(f"Project {name}")
    expect(answers(own)).to_have_text(["The first answer."])
    expect(listing.locator(f"#session-{session}")).to_be_visible()
    expect(own.locator(".author")).to_be_hidden()

    own.locator("#session-menu summary").click()
    button(own, "Share").click()
    dialog = own.get_by_role("dialog")
    dialog.get_by_label("Username").fill(guest.username)
    dialog.get_by_label("Role", exact=True).select_option("operator")
    button(dialog, "Share").click()
    expect(dialog.get_by_label(f"Role of {guest.username}")).to_have_value("operator")
    button(dialog, "Close").click()

    theirs = open_page(site, guest.username)
    theirs.goto("/")
    expect(theirs.locator("#switcher")).to_have_count(0)
    theirs.get_by_role("link", name="Shared with me").click()
    theirs.locator(f"#session-{session} a").click()
    expect(theirs.locator("#taking-over")).to_contain_text("under your name")
    send(theirs, script("The second answer."))
    expect(answers(own)).to_have_text(["The first answer.", "The second answer."])
    expect(own.locator(".author:visible")).to_have_text([member.username, guest.username])

    api.request("PUT", f"sessions/{session}/shares/{guest.username}/", {"role": "viewer"}).raise_for_status()
    page.on("dialog", lambda asked: asked.accept())
    button(page, f"Remove {member.username}").click()
    expect(theirs.locator("#connection-over")).to_contain_text("Your role in this session has changed")
    expect(own.get_by_role("heading", name="You no longer have access to this session")).to_be_visible()
    expect(inputs(own).first).to_be_hidden()
    expect(listing.get_by_role("heading", name="You no longer have access to this project")).to_be_visible()
