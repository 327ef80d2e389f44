/** Hermes runs these on its terminal backend, which the plugin puts inside the dry run. */
export const CONFINED_TOOLS = ['terminal', 'read_file', 'write_file', 'patch', 'search_files'];

/** Later versions call it `process_manage`. */
export const PROCESS_TOOLS = ['process', 'process_manage'];
export const PROCESS_READS = ['list', 'poll', 'log', 'wait'];

/** A subagent's own calls are judged like its parent's. */
export const DELEGATING_TOOL = 'delegate_task';

/** They change nothing but the conversation, and reach no network. */
export const HARMLESS_TOOLS = [
  'clarify',
  'todo',
  'session_search',
  'skills_list',
  'skill_view',
  'tool_search',
  'tool_describe',
  'sharelet_status',
];
