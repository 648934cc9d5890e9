// Stands in for git.exe under Wine, for tests only: it runs this machine's own git, with the paths translated.
// Wine cannot hand a Windows pipe to a Unix program, so what git prints goes through files.
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static char *utf8(const WCHAR *text) {
  int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, 0, 0, 0, 0);
  char *bytes = malloc(size);
  WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, 0, 0);
  return bytes;
}

// Translates a path that is the whole word, or that follows `=` or `file://`.
static char *translated(const WCHAR *word) {
  char *(CDECL * unix_name)(const WCHAR *) =
      (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
  char *text = utf8(word), *drive = strstr(text, "C:");
  if (!drive || (drive != text && drive[-1] != '=' && drive[-1] != '/')) return text;
  char *root = unix_name(L"C:\\"), *result = malloc(strlen(text) + strlen(root) + 1);
  for (char *at = drive; *at; at++)
    if (*at == '\\') *at = '/';
  int before = drive - text - (drive - text >= 3 && !strncmp(drive - 3, "///", 3));
  sprintf(result, "%.*s%s%s", before, text, root, drive + 3);
  return result;
}

static void pass_on(const WCHAR *path, FILE *to) {
  char buffer[4096];
  FILE *from = _wfopen(path, L"rb");
  _setmode(_fileno(to), _O_BINARY);
  for (size_t count; (count = fread(buffer, 1, sizeof buffer, from));) fwrite(buffer, 1, count, to);
  fclose(from);
  DeleteFileW(path);
}

int wmain(int count, WCHAR **args, WCHAR **variables) {
  LONG(WINAPI * spawn)(char **, int) = (void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
  WCHAR folder[4096], out[MAX_PATH], err[MAX_PATH];
  GetCurrentDirectoryW(4096, folder);
  GetTempFileNameW(L"C:\\windows\\temp", L"git", 0, out);
  GetTempFileNameW(L"C:\\windows\\temp", L"git", 0, err);

  int known = 0;
  while (variables[known]) known++;
  char **words = calloc(count + known + 10, sizeof *words), **next = words;
  *next++ = "/bin/sh", *next++ = "-c", *next++ = "cd \"$0\" && exec >\"$1\" 2>\"$2\" && shift 2 && exec env \"$@\"";
  *next++ = translated(folder), *next++ = translated(out), *next++ = translated(err);
  for (int i = 0; i < known; i++)
    if (!wcsncmp(variables[i], L"GIT_", 4)) *next++ = translated(variables[i]);
  *next++ = "git";
  for (int i = 1; i < count; i++) *next++ = translated(args[i]);

  int status = spawn(words, TRUE);
  pass_on(out, stdout);
  pass_on(err, stderr);
  return status;
}
