/** The words of a page's outline, whose lines read `role "name" [ref_1] details`, or `"text"`. */

export const controlRoles = new Set([
  ...['button', 'link', 'textbox', 'searchbox', 'checkbox', 'radio', 'switch', 'select', 'combobox', 'listbox'],
  ...['option', 'slider', 'spinbutton', 'tab', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'treeitem'],
  ...['file', 'clickable'],
]);

export const groupRoles = new Set([
  ...['main', 'navigation', 'banner', 'contentinfo', 'complementary', 'search', 'form', 'region', 'group', 'article'],
  ...['dialog', 'alertdialog', 'alert', 'status', 'heading', 'table', 'grid', 'row', 'tree', 'radiogroup'],
  ...['menu', 'menubar', 'toolbar', 'tablist', 'tabpanel', 'progressbar', 'tooltip'],
]);
