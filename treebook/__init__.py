"""The `treebook` command. Its flags are the public interface; its modules are not."""
