// The token lasts as long as its tab, so two tabs can sit in different seats.

const KEY = "scoresheet.token";

export const storedToken = () => sessionStorage.getItem(KEY) ?? "";

export function storeToken(token: string): void {
  if (token) sessionStorage.setItem(KEY, token);
  else sessionStorage.removeItem(KEY);
}
