export const guidance = [
  'Never ask for a password, token or key in the chat: call secret_request, and show the owner its link.',
  'secret_list names the stored ones. Use one by name, as $NAME in a terminal command or os.getenv("NAME") in',
  'execute_code. You will read «secret:NAME» in the place of its value: never write that marker to a file, and do not',
  'try to reveal the value. The skill sharelet:secrets says more.',
].join(' ');
