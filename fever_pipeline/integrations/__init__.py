"""The checker, for tools that evaluate chatbots. Each tool is imported only with its own module."""

from fever_pipeline.integrations.judgement import assert_faithful

__all__ = ["assert_faithful"]
