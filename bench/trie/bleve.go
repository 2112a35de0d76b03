package triebench

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/blevesearch/bleve/v2/search"
	"github.com/blevesearch/bleve/v2/search/collector"
	"github.com/blevesearch/bleve/v2/search/searcher"
	index "github.com/blevesearch/bleve_index_api"

	"github.com/sysalgo/sysalgo/bench/internal/input"
	"github.com/sysalgo/sysalgo/bench/internal/measure"
	"github.com/sysalgo/sysalgo/trie"
)

func foldedWords(text string) []string {
	return strings.FieldsFunc(trie.Fold(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// bleveSearch indexes the places in one segment of Bleve's scorch, in memory, and
// returns a search for the largest that match. It calls what bleve.Index calls,
// without scores or text analysis, which is faster and less to compile.
func bleveSearch(s *measure.Session, places []input.Place) func(query string) search.DocumentMatchCollection {
	idx, batch := measure.Must(scorch.NewScorch(scorch.Name, map[string]any{"path": ""}, index.NewAnalysisQueue(1))), index.NewBatch()
	s.Check(idx.Open())
	for id, p := range places {
		doc := document.NewDocument(strconv.Itoa(id))
		for _, word := range foldedWords(p.Name) {
			doc.AddField(document.NewTextFieldWithIndexingOptions("name", nil, []byte(word), index.IndexField))
		}
		size := strconv.AppendUint(nil, 1e10+p.Population, 10) // of one length, to sort as text
		batch.Update(doc.AddField(document.NewTextFieldWithIndexingOptions("size", nil, size, index.IndexField|index.DocValues)))
	}
	s.Check(idx.Batch(batch))
	reader := measure.Must(idx.Reader())
	s.Cleanup(func() { s.Check(errors.Join(reader.Close(), idx.Close())) })

	ctx, options := context.Background(), search.SearcherOptions{Score: "none"}
	return func(query string) search.DocumentMatchCollection {
		var terms []search.Searcher
		words := foldedWords(query)
		for i, word := range words {
			term := measure.Must(searcher.NewFuzzySearcher(ctx, reader, word, 0, min(utf8.RuneCountInString(word)/4, 2), "name", 1, options))
			if i == len(words)-1 && strings.HasSuffix(trie.Fold(query), word) {
				prefix := measure.Must(searcher.NewTermPrefixSearcher(ctx, reader, word, "name", 1, options))
				term = measure.Must(searcher.NewDisjunctionSearcher(ctx, reader, []search.Searcher{term, prefix}, 1, options))
			}
			terms = append(terms, term)
		}
		all := measure.Must(searcher.NewConjunctionSearcher(ctx, reader, terms, options))
		top := collector.NewTopNCollector(shown, 0, search.SortOrder{&search.SortField{Field: "size", Desc: true, Type: search.SortFieldAsString}})
		s.Check(errors.Join(top.Collect(ctx, all, reader), all.Close()))
		return top.Results()
	}
}
