/** Marks a field or a column that has a default, so that whoever gives values may leave it out. */
export type Default<T> = T & { readonly hasDefault?: true };

type HasDefault<T> = 'hasDefault' extends keyof T ? true : false;

/** The values that must or may be given for a `T`. */
export type Given<T> = { [K in keyof T as HasDefault<T[K]> extends true ? never : K]: T[K] } & {
  [K in keyof T as HasDefault<T[K]> extends true ? K : never]?: T[K];
};
