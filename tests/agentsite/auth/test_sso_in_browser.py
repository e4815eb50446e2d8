import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.browser import double_click
from tests.support.issuer import Issuer


@pytest.mark.node
def test_a_newcomer_signs_in_and_a_colleague_keeps_their_account(make_site, open_page):
    issuer = Issuer()
    site = make_site(AGENTSITE_OIDC_PROJECT_GROUPS="support=shop:operator", **issuer.settings)
    with issuer.serving(site.url):
        site.api.post("projects/", name="shop")

        def authorize(page, subject):
            page.get_by_label("Subject").fill(subject)
            page.get_by_role("button", name="Authorize").click()

        newcomer = open_page(site, None)
        newcomer.goto("/accounts/profile/")
        assert_accessible(newcomer)
        double_click(newcomer.get_by_role("link", name="Sign in with single sign-on"), 0)
        authorize(newcomer, issuer.person(preferred_username="ada", email="a@example.com", groups=["support"]))
        expect(newcomer.get_by_text("You sign in as ada-2")).to_be_visible()
        expect(newcomer.get_by_label("Address")).to_have_value("a@example.com")
        assert [row["role"] for row in site.api.rows("projects/shop/members/")] == ["operator"]

        ada = open_page(site)
        ada.get_by_role("link", name="ada", exact=True).click()
        assert_accessible(ada)
        ada.get_by_role("button", name="Connect single sign-on").click()
        authorize(ada, issuer.person())
        expect(ada.get_by_text("From now on")).to_be_visible()
        ada.get_by_role("button", name="Sign out").click()
        ada.get_by_role("link", name="Sign in with single sign-on").click()
        expect(ada.get_by_role("link", name="ada", exact=True)).to_be_visible()
