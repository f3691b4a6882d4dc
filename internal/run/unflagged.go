package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/lazy"
)

// ResultText returns the text blocks of a tool's result, and the texts of the resources in it.
func ResultText(result document.Node) string {
	var texts []string
	for _, block := range result.Get("content").Items() {
		if text := cmp.Or(block.Get("text"), block.At("resource", "text")); text.Exists() {
			texts = append(texts, text.Text())
		}
	}
	return strings.Join(texts, "\n")
}

var errorOpening = lazy.Regexp(`^\W{0,4}(?:(?:Error|ERROR|\w+(?:Error|Exception))(?: \d{3})?:|Error (?:executing|calling|fetching|processing|while)\b[^.\n]*:|Failed to [^.\n]*:|Traceback \(most recent|40[13] (?:Unauthorized|Forbidden)|(?:Unauthorized|Forbidden)\W*$)`)

// UnflaggedError returns the text of a tool's result that has no isError but is shaped like an error, or "".
// Such a result proves nothing. A long text is about errors, and is not one.
func UnflaggedError(result document.Node) string {
	const longest, widest = 1000, 5
	text, structured := ResultText(result), result.Get("structuredContent")
	if len(text) >= longest || result.Get("isError").True() {
		return ""
	}
	body := cmp.Or(document.Embedded(text), structured)
	failure := body.Get("error")
	said := failure.True() || failure.Text() != "" || failure.Kind() == document.Object && cmp.Or(failure.Get("message"), failure.Get("code")).Exists()
	denied := cmp.Or(body.Get("success"), body.Get("ok")).String() == "false" && body.Get("message").Exists()
	status := strings.ToLower(body.Get("status").Plain())
	badStatus := (slices.Contains([]string{"error", "401", "403"}, status) || strings.HasSuffix(status, "not_found")) && body.Get("message").Exists()
	isRecord := body.Get("id").Exists() && body.Get("jsonrpc").IsZero() // such as that of a job which failed
	if errorOpening().MatchString(text) || body.Len() <= widest && !isRecord && (said || denied || badStatus) {
		return cmp.Or(text, structured.String())
	}
	return ""
}
