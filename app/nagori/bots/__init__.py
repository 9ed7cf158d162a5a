"""The companion in Discord and Telegram."""
