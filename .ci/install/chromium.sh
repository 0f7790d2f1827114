# For the inspector's tests, which drive its page with Playwright.
apt_install chromium chromium
