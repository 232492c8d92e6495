"""The pages, one blueprint to a file."""

from dashboard.pages import live, signing_in

PAGES = [page.blueprint for page in (live, signing_in)]
