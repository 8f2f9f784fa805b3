"""Work for other processes: the queue, the pool, their messages, and the executor."""
