/** The part of Preact that the page uses. */

export interface Element {
  type: unknown;
}
export type Child = Element | string | number | boolean | null | undefined | Child[];

export interface Props {
  onClick?: (event: MouseEvent) => unknown;
  onKeyDown?: (event: KeyboardEvent) => unknown;
  onSubmit?: (event: SubmitEvent) => unknown;
  onInput?: (event: Event & { currentTarget: HTMLInputElement }) => unknown;
  style?: Record<string, string | number>;
  [attribute: string]: unknown;
}

export function h(tag: string, props?: Props | null, ...children: Child[]): Element;
export function render(child: Child, parent: Node): void;
