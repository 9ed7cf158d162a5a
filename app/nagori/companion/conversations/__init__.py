"""Chat clients send their whole history each time. Here it becomes chats, each message once."""
