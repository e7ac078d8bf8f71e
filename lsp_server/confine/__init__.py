"""Running a command under the kernel's limits: what it may touch, and the line that an agent runs."""
