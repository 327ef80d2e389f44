/** Hermes runs these on its terminal backend, which the plugin puts inside the dry run. */
export const SHELL_TOOLS = ['terminal', 'read_file', 'write_file', 'patch', 'search_files'];

/** It reads Hermes's own files, but a skill's inline shell starts commands. */
export const SKILL_TOOL = 'skill_view';

/** No tool: the plugin asks under this name for what Hermes does without one, such as an `@diff`. */
export const SIDE_ROUTE = '(side route)';

/** Later versions call it `process_manage`. */
export const PROCESS_TOOLS = ['process', 'process_manage'];
export const PROCESS_READS = ['list', 'poll', 'log', 'wait'];

/** A subagent's own calls are judged like its parent's. */
export const DELEGATING_TOOL = 'delegate_task';

/**
 * They change nothing but the conversation, and reach no network. `tool_call` is not among them: Hermes
 * shows the guard the tool behind it, and where it does not, that tool would run unseen.
 */
export const HARMLESS_TOOLS = [
  'clarify',
  'todo',
  'todo_list',
  'session_search',
  'skills_list',
  'tool_search',
  'tool_describe',
  'sharelet_status',
];
