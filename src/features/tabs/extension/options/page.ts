import { effect, type ReadonlySignal, signal } from '@preact/signals';
import { type JSX, render } from 'preact';
import '../../../../ui/base.css';
import '../../../../ui/console/parts/parts.css';
import '../../console/rules/tab-rules.css';
import './options.css';
import { language, loadPreferredLanguage, messages } from '../../../../ui/i18n.ts';
import type { RuleMessages } from '../../console/rules/controls.tsx';
import type notices from '../../locales/en/tab-notices.json';
import type options from '../../locales/en/tab-options.json';

export const t = messages<typeof options>('tab-options');
export const ruleText = messages<RuleMessages>('tab-rules');
export const noticeText = messages<typeof notices>('tab-notices');

/** Follows a value that the worker keeps in `chrome.storage.session`. */
export function followed<T>(key: string): ReadonlySignal<T | undefined> {
  const value = signal<T>();
  async function read(): Promise<void> {
    value.value = (await chrome.storage.session.get<Record<string, T>>(key))[key];
  }
  chrome.storage.session.onChanged.addListener((changes) => void (key in changes && read()));
  void read();
  return value;
}

export async function show(page: JSX.Element): Promise<void> {
  await loadPreferredLanguage();
  // For the worker, which words notifications and the indicator.
  effect(() => void chrome.storage.local.set({ language: language.value }));
  render(page, document.body);
}
