// The shape of a TextMate rule, and pieces that many rules share.

type Captures = Record<number, { name: string }>;

export interface Rule {
  name?: string;
  contentName?: string;
  include?: string;
  match?: string;
  begin?: string;
  end?: string;
  captures?: Captures;
  beginCaptures?: Captures;
  endCaptures?: Captures;
  patterns?: Rule[];
}

export type Repository = Record<string, Rule>;

/** An Oniguruma pattern, with its backslashes as written. */
export const re = String.raw;

export const NAME = re`[A-Za-z_][A-Za-z0-9_]*`;

export function scope(name: string): string {
  return `${name}.bicep`;
}

/** Scopes for a pattern's groups, from the first. */
export function groups(...names: string[]): Captures {
  return Object.fromEntries(names.map((name, index) => [index + 1, { name: scope(name) }]));
}

/** Gives the whole match one scope. */
export function token(match: string, name: string): Rule {
  return { match, name: scope(name) };
}

export function include(...names: string[]): Rule[] {
  return names.map((name) => ({ include: `#${name}` }));
}

/** A pair of brackets. It keeps a declaration open past the end of its line. */
export function between(open: string, close: string, patterns: Rule[]): Rule {
  return { begin: `\\${open}`, end: `\\${close}`, patterns };
}
