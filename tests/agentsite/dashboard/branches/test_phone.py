"""The control room and the pages of branches on the narrowest phone."""

from tests.support.scripts import call, script

# The controls that a finger cannot hit. Links within a sentence are exempt, as in WCAG.
SMALL = """() => [...document.querySelectorAll("main :is(button, .button, select, summary, .tabs a, .hit, td label)")]
  .filter((control) => control.checkVisibility() && control.getBoundingClientRect().height < 43.5)
  .map((control) => control.outerHTML.slice(0, 120))"""
OVERFLOW = """() => Math.max(...[document.documentElement, document.querySelector("main")]
  .map((part) => part.scrollWidth - part.clientWidth))"""


def test_each_page_fits_320_pixels_and_can_be_touched(site, api, open_page, signed_in, probe):
    session = api.new_session(title="Refund the order of a customer with a very long name")
    run = api.ask(session, script(call("echo", text="Zanzibar " + "unbroken" * 12), "Zanzibar is refunded."))
    replay = api.wait_for(api.post(f"runs/{run['id']}/replay/", model="claude"))
    asking = script(call("add", a=1, b=2), call("ask_always", probe=probe))
    comparison = api.post(f"sessions/{session['id']}/compare/", input=asking, models=["chat", "claude"])
    lanes = [api.wait_for(lane, "waiting") for lane in comparison["runs"]]
    page = open_page(site, None, storage_state=signed_in, viewport={"width": 320, "height": 640}, has_touch=True)
    tree = f"/sessions/{session['id']}/tree/"
    faults = {}
    for address in (
        *("/inbox/", "/overview/", "/search/?q=zanzibar", f"/search/{session['id']}/?q=zanzibar"),
        *(tree, f"{tree}?b={api.session(replay['session'])['head']}", f"/turns/{api.turns(session)[0]['id']}/"),
        *(f"/sessions/{session['id']}/compare/", f"/comparisons/{comparison['id']}/"),
        *(f"/runs/{run['id']}/replay/", f"/replays/{replay['id']}/"),
    ):
        assert page.goto(address).ok
        faults[address] = page.evaluate(OVERFLOW), page.evaluate(SMALL)
    for lane in lanes:
        api.cancel(lane)
    assert {address: found for address, found in faults.items() if any(found)} == {}
