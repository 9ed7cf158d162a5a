"""Notes and other assistants' exports on their way in, and the diary's book on its way out."""
