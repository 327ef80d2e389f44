name: sharelet
version: 1.0.0
description: Share a tool as a link, and lend your agent a secret, a dry-run folder or a browser tab.
kind: standalone
license: MIT
requires_hermes: ">=0.19"
provides_hooks: [pre_gateway_dispatch, pre_llm_call, subagent_start, on_session_end, pre_approval_request]
provides_middleware: [tool_execution, llm_execution]
provides_tools: [sharelet_status]
optional_env: [OPENAI_API_KEY]
