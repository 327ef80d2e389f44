import { signal } from '@preact/signals';
import type { ComponentType, VNode } from 'preact';
import { t } from './wording.ts';

/** A component whose code is fetched when it is first shown. */
export function onDemand<Props extends object>(load: () => Promise<ComponentType<Props>>): (props: Props) => VNode {
  const state = signal<{ View?: ComponentType<Props>; failed?: boolean }>({});
  let loading: Promise<unknown> | undefined;
  return (props) => {
    if (!loading)
      loading = load().then(
        (View) => (state.value = { View }),
        () => (state.value = { failed: true }),
      );
    const { View, failed } = state.value;
    if (View) return <View {...props} />;
    return <p class={failed ? 'field-error' : 'muted'}>{t(failed ? 'loadFailed' : 'loading')}</p>;
  };
}
